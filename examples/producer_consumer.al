// A buffer of any size, from T. Bultan's slides on Action Language.

module producer_consumer
  integer produced, consumed, count;
  parameterized integer size;
  initial: produced = 0 and consumed = 0 and count = 0;
  restrict: size >= 1;
  producer: count < size and count' = count + 1 and produced' = produced + 1;
  consumer: count > 0 and count' = count - 1 and consumed' = consumed + 1;
  producer_consumer: producer | consumer;
  spec: invariant(produced - consumed = count and count <= size)
endmodule
