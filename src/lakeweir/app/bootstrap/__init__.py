"""Builds the adapters. Nothing else imports `lakeweir.adapters`.

Each module needs other packages, so that no process imports an SDK that it lacks or does not use.
"""
