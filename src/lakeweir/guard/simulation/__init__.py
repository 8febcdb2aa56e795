"""`weir guard simulate`: the real guard against a simulated cloud, on a simulated clock."""
