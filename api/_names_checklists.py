from ._compat_coinve import CompatCoinveResult, compat_coinve

__all__ = ["CompatCoinveResult", "compat_coinve"]
