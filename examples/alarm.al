// The alarm statechart of T. Bultan's slides. The first state of each region is where it starts.

module AlSys
  statechart AlSys
    Alarm { Shut, Op { Mode { Off, On } & Vol { 1, 2 } } }
    t1: Shut -> On;
    t2: Shut -> Op;
    t3: Op -> Shut;
    t4: On -> Off;
    t5: Off -> On;
    t6: 1 -> 2;
    t7: 2 -> 1;
  endstatechart

  spec: always (Alarm = Op and previous Alarm = Shut => Vol = 1);
  spec: AG EF (Alarm = Op and Mode = On and Vol = 2);
  spec: AG (Alarm = Op => EX Alarm = Shut);
endmodule
