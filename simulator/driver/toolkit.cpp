#include "driver/toolkit.h"

#include <filesystem>

#include "driver/text.h"

namespace cudasim::driver {

bool is_toolkit_folder(const std::string& path) {
  std::error_code unreadable;
  const auto holds_toolkit = [&](const std::string& folder) {
    return std::filesystem::exists(folder + "/crt/host_config.h", unreadable);
  };
  const bool is_cccl = std::filesystem::path(path).filename() == "cccl";
  return holds_toolkit(path) || (is_cccl && holds_toolkit(path + "/.."));
}

// Names like cuda_utils.h are usually the user's own, so there is no pattern for cuda_*.
bool is_toolkit_header(const std::string& name) {
  const char* const patterns =
      "crt/* nvtx3/* cutlass/* cute/* cooperative_groups.h cooperative_groups/* mma.h cuComplex.h "
      "cuda*Typedefs.h cudaGL.h cudaEGL.h cudaVDPAU.h cudaProfiler.h cuda_*_interop.h "
      "cuda_fp[468].h cuda_[bf][fp]*.hpp cuda_pipeline*.h cuda_awbarrier*.h cuda_occupancy.h "
      "cuda_stdint.h cuda_device_runtime_api.h cuda_texture_types.h cuda_surface_types.h "
      "sm_[0-9][0-9]_*.h* device_*functions.h* texture_*functions.h surface_*functions.h "
      "surface_types.h common_functions.h host_config.h cublas.h cublas_api.h cublasLt.h "
      "cublasXt.h "
      "nvblas.h cudnn.h cudnn_*.h cufft.h cufftXt.h cufftw.h curand.h curand_*.h cusparse.h "
      "cusparse_v2.h cusparseLt.h cusolver*.h cutensor.h cufile.h cupti*.h nvperf_*.h nccl.h "
      "nccl_device* npp.h npp[is]*.h nvjpeg.h nvml.h nvrtc.h nvvm.h nvJitLink.h nvfunctional "
      "nvToolsExt*.h nvshmem*.h nvcuvid.h NvInfer*.h optix*.h";
  return is_cccl_header(name) || matches_any(name, patterns);
}

bool is_cccl_header(const std::string& name) {
  return matches_any(name, "cub/* thrust/* cuda/* nv/*");
}

bool is_toolkit_name(const std::string& name) {
  return matches_any(name,
                     "cu[A-Z]* CU[a-z_]* cuda[A-Z]* CUDA_* __cuda[A-Z]* cublas* CUBLAS* cudnn* "
                     "CUDNN* cufft* CUFFT* curand* CURAND* cusparse* CUSPARSE* cusolver* CUSOLVER* "
                     "cutensor* CUTENSOR* cupti* CUPTI* cutlass cute nv[A-Z]* nvml* NVML* nvrtc* "
                     "NVRTC* nvjpeg* NVJPEG* nvtx* NVTX* nvshmem* nvcuda nvinfer1 __nv_* nccl* "
                     "NCCL* npp* Npp* NPP* optix* Optix* OPTIX*");
}

bool is_advanced_api(const std::string& name) {
  return matches_any(
      name,
      "cudaGraph* cuda*Capture* cudaMemPool* cudaMemAllocNodeParams cuda*Surface* "
      "surf[123]D* cuda*Mipmapped* tex*Lod tex*Grad tex*Layered tex2Dgather texCubemap* cudaIpc* "
      "cuda*External* cudaMemcpy3DPeer* cudaLaunchAttribute?* cudaLibrary* CU[a-z]* cuInit "
      "cuMem[A-Z]* cuCtx* cuDevice* cuModule* cublas[A-Z]* cusparse[A-Z]* curand[A-Z]* "
      "cufft[A-Z]* nvcuda::wmma::experimental nvcuda::wmma::bmma_sync");
}

std::string successor_of_removed_api(const std::string& name) {
  if (matches_any(name, "__shfl __shfl_up __shfl_down __shfl_xor __ballot __any __all")) {
    return name + "_sync, with a mask such as 0xffffffff as its first argument";
  }
  if (matches_any(name, "texture cudaBindTexture* cudaUnbindTexture")) {
    return "a cudaTextureObject_t from cudaCreateTextureObject";
  }
  return "";
}

bool is_toolkit_library(const std::string& name) {
  return matches_any(
      name,
      "cuda cudart* cudadevrt cublas* cudnn* cufft* curand* cusparse* cusolver* cutensor* "
      "culibos cupti nccl* npp* nvjpeg* nvrtc* nvToolsExt nvidia-ml");
}

}  // namespace cudasim::driver
