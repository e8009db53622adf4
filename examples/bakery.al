// Lamport's bakery for two. The numbers that they draw have no bound.

module customer(mine, theirs)
  enum pc {think, wait, eat};
  initial: pc = think and mine = 0;
  draw:  pc = think and pc' = wait and mine' = theirs + 1;
  enter: pc = wait and (theirs = 0 or mine < theirs) and pc' = eat;
  leave: pc = eat and pc' = think and mine' = 0;
  customer: draw | enter | leave;
  spec: always (pc = wait => eventually pc = eat);
endmodule

module bakery
  integer a, b;
  module first = customer(a, b), second = customer(b, a);
  bakery: first | second;
  spec: invariant(!(first.pc = eat and second.pc = eat));
endmodule
