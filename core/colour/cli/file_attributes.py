"""Copying of the owner, permissions and extended attributes to a replacement file."""

import ctypes
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

_LINUX_ACL = "system.posix_acl_access"
_COPYFILE_ACL, _COPYFILE_XATTR = 1, 4  # from macOS's copyfile.h


def copy_owner(source_status: os.stat_result, target: Path) -> bool:
    """Give `target` the owner and group in `source_status`. Return False if that is not permitted."""
    status, is_copied = target.stat(), True
    for uid, gid in ((-1, source_status.st_gid), (source_status.st_uid, -1)):  # one may succeed alone
        if gid not in (-1, status.st_gid) or uid not in (-1, status.st_uid):
            try:
                os.chown(target, uid, gid)
            except OSError:
                is_copied = False
    return is_copied


def copy_attributes(source: Path, target: Path) -> None:
    """Copy the permissions, and any ACL and extended attributes that the file system and process allow."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.removexattr(target, _LINUX_ACL)  # inherited from the directory
        with suppress(OSError):
            for name in os.listxattr(source):
                with suppress(OSError):
                    os.setxattr(target, name, os.getxattr(source, name))
    elif sys.platform == "darwin":
        flags = _COPYFILE_ACL | _COPYFILE_XATTR
        ctypes.CDLL(None).copyfile(os.fsencode(source), os.fsencode(target), None, flags)
    shutil.copymode(source, target)
