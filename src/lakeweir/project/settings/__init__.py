"""`weir.yml`: environments, budgets, alert channels and senders."""
