from ..core.audit import Finding
from ._audit import AuditResult, audit
from ._compat_coinve import CompatCoinveResult, compat_coinve

__all__ = ["AuditResult", "CompatCoinveResult", "Finding", "audit", "compat_coinve"]
