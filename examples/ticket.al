// The ticket lock for two: take the next number, and wait until it is served.

module process
  shared integer issued, served;
  integer number;
  enum pc {think, wait, eat};
  initial: pc = think;
  take:  pc = think and pc' = wait and number' = issued and issued' = issued + 1;
  enter: pc = wait and number <= served and pc' = eat;
  leave: pc = eat and pc' = think and served' = served + 1;
  process: take | enter | leave;
endmodule

module ticket
  shared integer issued, served;
  initial: issued = served;
  ticket: process() | process();
  spec: invariant(!(process.1.pc = eat and process.2.pc = eat));
endmodule
