#!/bin/bash
#SBATCH --job-name=deguv
#SBATCH --ntasks=8
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:TERM@60
#
# sbatch [--ntasks N] [--nodes N] [--gpus-per-node 1] deploy/slurm.sbatch RUN_DIR [learner's options]
#
# The first node runs the learner, the shards and an evaluator; all but two of the tasks are actors.
# Every node must see RUN_DIR, which also holds the credentials. The same command resumes.
# DEGUV names the program, and SHARDS their number.
set -euo pipefail
run=${1:?give the run directory}
shift
deguv=${DEGUV:-./run}
host=$(scontrol show node "$SLURMD_NODENAME" | grep -oP 'NodeAddr=\K\S+')
port=$((20000 + SLURM_JOB_ID % 100 * 100))  # So that jobs can share a node.
tls=--credentials=$run/credentials
"$deguv" certs "$run/credentials"

# Runs a role again after a crash, but not after a stop or bad input.
supervise() {
  local status pid=
  trap 'kill "$pid"; wait "$pid"; exit' TERM
  for _ in {1..20}; do
    "$@" &
    pid=$! status=0
    wait "$pid" || status=$?
    if ((status == 0 || status == 2)); then break; fi
    sleep 2
  done
  return "$status"
}

others=() shards=()
for ((i = 0; i < ${SHARDS:-2}; ++i)); do
  shards+=("$host:$((port + 1 + i))")
  supervise "$deguv" replay --listen "0.0.0.0:$((port + 1 + i))" --dir "$run/replay/shard-$i" "$tls" &
  others+=($!)
done
supervise nice "$deguv" evaluator --learner "$host:$port" "$tls" &
others+=($!)
srun --ntasks $((SLURM_NTASKS > 2 ? SLURM_NTASKS - 2 : 1)) --overlap --kill-on-bad-exit=0 --wait=0 \
  "$deguv" actor --learner "$host:$port" "$tls" &
others+=($!)

echo "to watch: deguv status --learner $host:$port $tls"
supervise "$deguv" learner --listen "0.0.0.0:$port" --replay "$(IFS=, && echo "${shards[*]}")" \
  --run-dir "$run" "$tls" "$@" &
learner=$!
trap 'kill "${others[@]}" 2>/dev/null || true; wait' EXIT
trap 'kill "$learner"; wait "$learner"; exit' TERM
wait "$learner"
