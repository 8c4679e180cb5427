"""The Collect and Review screens. They only draw.

May import: the core and `collector`, but not `server`.
"""
