"""Power BI projects as text: a semantic model in TMDL, and a report in PBIR."""
