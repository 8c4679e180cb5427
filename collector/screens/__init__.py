"""The Collect and Review screens. They only draw; `boxes` holds Collect's state.

May import: the core and `collector`, but not `server`.
"""
