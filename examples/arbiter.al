// McMillan's synchronous bus arbiter, with five cells in a ring.

// The published response times. With one cycle less, each spec fails.
const first = 5;
const others = 10;

module arbiter
  enum token {1, 2, 3, 4, 5};
  initial: token = 1;
  let claimed = c1.claims or c2.claims or c3.claims or c4.claims or c5.claims;

  module cell(place, lower_request, cycles)
    input boolean req;
    boolean waiting = false;
    let claims = waiting and token = place;
    let ack = req and (claims or (!claimed and !lower_request));
    cell: waiting' = (req and (waiting or token = place));
    spec: AG dc{ [] ([[req]] && slen >= cycles - 1 => <> <ack>) };
  endmodule

  module c1 = cell(1, false, first),
         c2 = cell(2, c1.req, others),
         c3 = cell(3, (c1.req or c2.req), others),
         c4 = cell(4, (c1.req or c2.req or c3.req), others),
         c5 = cell(5, (c1.req or c2.req or c3.req or c4.req), others);
  pass: token' = token + 1 or (token = 5 and token' = 1);
  arbiter: pass & c1 & c2 & c3 & c4 & c5;
endmodule
