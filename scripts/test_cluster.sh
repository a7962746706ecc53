#!/usr/bin/env bash
# Installs Spark from conda-forge into build-cluster/, and runs the job with two workers on loopback.
set -euo pipefail
cd "$(dirname "$0")/.."

# shellcheck source=scripts/packages.sh
source scripts/packages.sh

prefix=$PWD/build-cluster
need_conda "$prefix" python=3.12 pyspark=4.1 python-duckdb

export PYSPARK_PYTHON=$prefix/bin/python PYTHONDONTWRITEBYTECODE=1
export SPARK_HOME=$prefix/lib/python3.12/site-packages/pyspark SPARK_SCALA_VERSION=2.13
export SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost
"$PYSPARK_PYTHON" -m unittest discover -v -s tests/cluster
