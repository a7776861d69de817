"""The experiments of Reisinger and Mooney (2010) that need no new raters, on any corpus."""

from .findings import Finding
from .replicating import replicate
from .settings import ReplicationSettings

__all__ = ["Finding", "ReplicationSettings", "replicate"]
