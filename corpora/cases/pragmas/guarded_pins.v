// synopsys translate_off
`timescale 1ps/1ps
// synopsys translate_on
module top (a, y
  // synopsys translate_off
  , probe
  // synopsys translate_on
);
  input a;
  output y;
  wire n; // synthesis keep
  INV first (.A(a), .Y(n));
  INV second (.A(n), .Y(y)
    /* synthesis translate_off */ , .DEBUG(probe) /* synthesis translate_on */);
  // synopsys translate_off
  output probe;
  MONITOR watch (.A(n));
  // synopsys translate_on
endmodule
// synopsys translate_off
module MONITOR (input A);
  BUF sink (.A(A));
endmodule
// synopsys translate_on
