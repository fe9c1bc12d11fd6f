"""Writes the C source of the extension module. usage: generate.py DECLARATIONS OUTPUT"""
import sys
from pathlib import Path

import cffi

builder = cffi.FFI()
builder.cdef(Path(sys.argv[1]).read_text(encoding="utf-8"))
builder.set_source("orrery._native", "".join(f'#include "{name}.h"\n' for name in ("columns", "files", "interrupt")))
builder.emit_c_code(sys.argv[2])
