// Any number of readers and of writers, counted by where they are.

module readers_writers
  parameterized integer readers, writers;
  integer reading, writing, idle_readers, idle_writers;
  boolean busy;
  restrict: readers >= 1 and writers >= 1;
  initial: reading = writing = 0 and !busy and idle_readers = readers and idle_writers = writers;

  start_read:  idle_readers > 0 and !busy and idle_readers' = idle_readers - 1 and reading' = reading + 1;
  end_read:    reading > 0 and reading' = reading - 1 and idle_readers' = idle_readers + 1;
  start_write: idle_writers > 0 and !busy and reading = 0 and busy'
               and idle_writers' = idle_writers - 1 and writing' = writing + 1;
  end_write:   writing > 0 and !busy' and writing' = writing - 1 and idle_writers' = idle_writers + 1;
  readers_writers: start_read | end_read | start_write | end_write;

  spec: invariant(writing <= 1 and (writing = 0 or reading = 0));
  spec: AG EX true;
endmodule
