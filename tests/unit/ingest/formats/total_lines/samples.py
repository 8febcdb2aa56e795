"""Rows and outcomes that the tests of total lines share."""

WRONG, DOUBTFUL = "FILE_TOTAL_MISMATCH", "DOUBTFUL_ROW"
TWO = "d1,Oak,10.00 / d2,Elm,25.50"
VARIED = " / ".join(f"d{n},Shop {n},{n * n}.00" for n in range(1, 10))
ODD = "d1,Oak,37.63 / d2,Elm,17.16 / d3,Ash,32.68"
HEAD = "date,text,amount"
