// The same buffer, with a module for each party.

module producer
  integer produced;
  shared integer count;
  shared parameterized integer size;
  initial: produced = 0;
  restrict: size >= 1;
  producer: count < size and count' = count + 1 and produced' = produced + 1;
endmodule

module consumer
  integer consumed;
  shared integer count;
  initial: consumed = 0;
  consumer: count > 0 and count' = count - 1 and consumed' = consumed + 1;
endmodule

module producer_consumer
  module producer, consumer;
  shared integer count;
  initial: count = 0;
  producer_consumer: producer | consumer;
  spec: invariant(produced - consumed = count and count <= size);
  spec: AG EX true;
endmodule
