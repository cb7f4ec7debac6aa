"""Tests, benchmarks and pictures all run as the program does: with one BLAS thread to a process."""

import os

os.environ.update(dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
