"""The removals that the simulator does not report: for each lesson, by reason."""

INIT_FENCE = (
    "CUDA's guide fences an mbarrier's init for the TMA, but libcu++ does not, so the simulator "
    "accepts both"
)

UNREPORTED: dict[str, dict[str, list[str]]] = {
    "07": {
        "it is there for timing only": [
            "07_cuda_streams.cu: run_by_stage: cudaEventRecord(marks[i].started[stage], stream)",
            "07_cuda_streams.cu: non_blocking_stream_may_overtake: cudaEventRecord(start)",
            "07_cuda_streams.cu: non_blocking_stream_may_overtake: cudaEventRecord(first_done)",
            "07_cuda_streams.cu: non_blocking_stream_may_overtake: cudaEventRecord(second_done, exempt)",
        ],
        "nothing reads the numbers, and cudaFree waits before it frees them": [
            "07_cuda_streams.cu: non_blocking_stream_may_overtake: ladder::finish_kernels()",
        ],
        "check_order() waits again": [
            "07_cuda_streams.cu: callback_takes_its_turn: cudaStreamSynchronize(stream)",
        ],
    },
    "14": {
        "the upload is in the default stream, which the sending stream waits for": [
            "14_multi_gpu.cu: compare_copies: machine.finish()",
        ],
        "the kit waits for the receiving device after each step": [
            "14_multi_gpu.cu: compare_copies: cudaStreamSynchronize(receiving)",
        ],
    },
    "20": {},
    "22": {
        "it only lets the pool release memory, which the lesson measures": [
            "22_memory_pools.cu: compare_allocators: cudaStreamSynchronize(stream)",
            "22_memory_pools.cu: watch_release_threshold: cudaStreamSynchronize(stream)",
        ],
        "without the event, the pool gives the second stream other memory": [
            "22_memory_pools.cu: reuse_across_streams: cudaEventRecord(freed, first_stream)",
            "22_memory_pools.cu: reuse_across_streams: cudaStreamWaitEvent(second_stream, freed)",
        ],
        "the downloads are in the default stream, which waits for both streams": [
            "22_memory_pools.cu: reuse_across_streams: ladder::finish_kernels()",
        ],
        "the simulator skips the driver's virtual memory": [
            "22_memory_pools.cu: ~MappedVector: cudaDeviceSynchronize()",
        ],
    },
    "23": {},
    "28": {
        INIT_FENCE: [
            "hopper_kernels.cuh: multiply_in_turns: fence_for_tma()",
            "hopper_kernels.cuh: init: fence_for_tma()",
            "hopper_tuned.cuh: init: fence_for_tma()",
        ],
        "the last copies only write zeros to stages that nothing touches again, and the simulator "
        "lets a block exit during a cp.async": [
            "ampere_kernels.cuh: multiply_two_stages: wait_for_copies<0>() #2",
            "ampere_kernels.cuh: multiply_ring: wait_for_copies<0>()",
        ],
        "in a pipeline of one thread it does nothing, and __syncthreads() guards the stage": [
            "ampere_kernels.cuh: multiply_library_pipeline: pipeline.producer_acquire()",
            "ampere_kernels.cuh: multiply_library_pipeline: pipeline.consumer_release()",
        ],
    },
    "35": {
        "it is there for speed only": [
            "chain.cuh: gemv_768: let_next_kernel_start()",
            "fused_gemv.cuh: gemv_fused: let_next_kernel_start()",
            "cached_attention.cuh: attend_cached: let_next_kernel_start()",
            "cached_attention.cuh: attend_and_project: let_next_kernel_start()",
            "ping_pong.cuh: consume: shared.turns[warpgroup].wait(turn++ & 1)",
        ],
        INIT_FENCE: [
            "hopper.cuh: attend_wgmma: fence_for_tma()",
            "ping_pong.cuh: attend_specialised: fence_for_tma()",
        ],
    },
}
