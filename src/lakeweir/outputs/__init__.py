"""What people receive: the report, Power BI projects, alerts and masked samples."""
