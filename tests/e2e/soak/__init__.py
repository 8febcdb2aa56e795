"""The real Functions, job and guard in a simulated cloud that fails as a seed says.

Only the services are stand-ins. Most seeds leave out the SQL that comes after Bronze.
"""
