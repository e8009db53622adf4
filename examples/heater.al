// The SCR mode tables of T. Bultan's slides, for any temperatures and any two thresholds.

module HeaterACSys
  input integer temp;
  parameterized integer low, high;
  initial: low <= temp <= high;

  table Heater { Off, On }
    r1: Off -> On on @T(temp < low);
    r2: On -> Off on @T(temp >= low);
  endtable

  table AC { Off, On }
    r3: Off -> On on @T(temp > high);
    r4: On -> Off on @T(temp <= high);
  endtable

  HeaterACSys: Heater & AC;

  spec: invariant(!(Heater = On and AC = On));
  spec: invariant(Heater = On <=> temp < low);
endmodule
