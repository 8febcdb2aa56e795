"""`weir report`: one HTML file that shows the figures, and says whether they can be trusted."""
