"""Close a period, change the books at random, and check the bridge against a model of the firm."""
