#!/usr/bin/env bash
# Two ranks write the same tokens as one process, and a rank that fails ends the job.
set -u
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"
lesson=$1

skip() {
  echo "skipped: $1"
  exit 77
}

[[ ${LADDER_BACKEND:-gpu} == gpu ]] || skip "the simulator has no NCCL"
mpirun --version 2>&1 | grep -q -e 'Open MPI' -e OpenRTE || skip "this needs Open MPI's mpirun"
[[ $(ldd "$lesson") == *libnccl* && $(ldd "$lesson") == *libmpi* ]] ||
  skip "the lesson was built without MPI or NCCL"

# Everything stays on the loopback interface.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo \
  OMPI_MCA_oob_tcp_if_include=lo PRTE_MCA_oob_tcp_if_include=lo \
  NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1 NCCL_NET=Socket NCCL_RAS_ENABLE=0
# Containers often run as root and have no ssh, which one node does not need.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm_rsh_agent=false
job=(timeout -k 2 30 mpirun --oversubscribe --bind-to none)

expect 2 "3 ranks cannot share 2 heads" "${job[@]}" -n 3 "$lesson"
expect 2 "several ranks run only --part gpus" "${job[@]}" -n 2 "$lesson" --part attention

request=(--prompt "And the king said unto" --tokens 8)
alone=$("$lesson" "${request[@]}")
(($? != 77)) || skip "the rest needs a GPU"
tokens=$(grep '^new tokens:' <<<"$alone") || exit 1
expect 0 "split across 2 ranks.* $tokens " "${job[@]}" -n 2 "$lesson" "${request[@]}"

# The first rank is sound, and would wait for the second for ever.
expect 2 "cannot read missing/config.json.* rank 1 of 2 failed with status 2" \
  "${job[@]}" -n 1 "$lesson" : -n 1 "$lesson" --model missing
