// cuSPARSE's products of a sparse matrix with a dense vector or matrix.

#include <algorithm>

#include "cusparse.h"
#include "libraries/handles.h"
#include "libraries/work.h"

namespace cudasim::sparse {
namespace {

struct Settings {
  cudaStream_t stream = nullptr;
  cusparsePointerMode_t pointer_mode = CUSPARSE_POINTER_MODE_HOST;
};

// Where the entries lie along one side of a matrix: the index of each, or where each line's start.
struct Side {
  Strided numbers;
  long length, entries;
  cusparseIndexBase_t base;
  bool is_compressed = false;

  std::vector<long> index_of_each_entry(LibraryWork& work) const {
    const Numbers stored = work.read(numbers);
    const long last = is_compressed ? entries : length - 1;
    std::vector<long> indices;
    indices.reserve(entries);
    for (long i = 0; i < numbers.rows; ++i) {
      const long value = long(stored[i]) - base;
      const long least = !is_compressed ? 0 : i == length ? entries : long(indices.size());
      const long most = is_compressed && i == 0 ? 0 : last;
      if (value < least || value > most) {
        work.fail(Fault::out_of_bounds, "finds " + std::to_string(value + base) + " at index " +
                                            std::to_string(i) + " of the " + numbers.name +
                                            ", where only " + std::to_string(least + base) +
                                            " to " + std::to_string(most + base) + " would do.");
      }
      is_compressed ? indices.resize(value, i - 1) : indices.push_back(value);
    }
    return indices;
  }
};

struct Matrix {
  Side rows, columns;
  Strided values;
};

using Handles = LibraryHandles<Settings>;
using Matrices = LibraryHandles<Matrix>;
using DenseOperands = LibraryHandles<Strided>;

cusparseStatus_t valid_if(bool condition) {
  return condition ? CUSPARSE_STATUS_SUCCESS : CUSPARSE_STATUS_INVALID_VALUE;
}

cusparseStatus_t refuse(const char* call, const std::string& why) {
  explain_refusal(std::string(call) + " does nothing: " + why);
  return CUSPARSE_STATUS_INVALID_VALUE;
}

cudaDataType data_type_of(cusparseIndexType_t type) {
  return type == CUSPARSE_INDEX_64I   ? CUDA_R_64I
         : type == CUSPARSE_INDEX_32I ? CUDA_R_32I
                                      : CUDA_R_16U;
}

Side indices(const char* name, const void* data, cusparseIndexType_t type, long length,
             long entries, cusparseIndexBase_t base) {
  return {{name, data, data_type_of(type), entries}, length, entries, base};
}
Side starts(const char* name, const void* data, cusparseIndexType_t type, long length, long entries,
            cusparseIndexBase_t base) {
  return {{name, data, data_type_of(type), entries ? length + 1 : 0}, length, entries, base, true};
}

cusparseStatus_t create_matrix(cusparseSpMatDescr_t* matrix, const Side& rows, const Side& columns,
                               const void* values, cudaDataType type) {
  return valid_if(
      rows.length >= 0 && columns.length >= 0 && rows.entries >= 0 &&
      Matrices::create(matrix, {rows, columns, {"values", values, type, rows.entries}}));
}

cusparseStatus_t run(cusparseHandle_t handle, const char* call,
                     std::function<void(LibraryWork&)> work) {
  const auto settings = Handles::find(handle);
  if (!settings) return refuse(call, "its handle has been destroyed, or was never created.");
  return submit_library_work(settings->stream, call, std::move(work))
             ? CUSPARSE_STATUS_SUCCESS
             : CUSPARSE_STATUS_EXECUTION_FAILED;
}

// c = alpha * a * b + beta * c
struct Product {
  const char* call;
  cusparseHandle_t handle;
  cusparseOperation_t op_a, op_b;
  const void *alpha, *a, *b, *beta, *c;
  cudaDataType compute;

  // It needs no workspace, so the calls that prepare one only check their arguments.
  cusparseStatus_t check(size_t* workspace_bytes = nullptr) const {
    if (!Handles::find(handle) || !Matrices::find(a) || !DenseOperands::find(b) ||
        !DenseOperands::find(c) || !alpha || !beta) {
      return refuse(call, "a handle or a descriptor has been destroyed, or an argument is null.");
    }
    const Matrix left = sparse();
    const Strided right = dense(), sums = *DenseOperands::find(c);
    if (left.rows.length != sums.rows || left.columns.length != right.rows ||
        right.columns != sums.columns) {
      const auto text = [](long rows, long columns) {
        return std::to_string(rows) + "x" + std::to_string(columns);
      };
      return refuse(call, text(left.rows.length, left.columns.length) + " times " +
                              text(right.rows, right.columns) + " is not " +
                              text(sums.rows, sums.columns) + ".");
    }
    if (workspace_bytes) *workspace_bytes = 0;
    return CUSPARSE_STATUS_SUCCESS;
  }

  Matrix sparse() const {
    Matrix matrix = *Matrices::find(a);
    if (op_a != CUSPARSE_OPERATION_NON_TRANSPOSE) std::swap(matrix.rows, matrix.columns);
    return matrix;
  }
  Strided dense() const {
    return DenseOperands::find(b)->transposed_if(op_b != CUSPARSE_OPERATION_NON_TRANSPOSE);
  }

  cusparseStatus_t submit() const {
    if (const cusparseStatus_t status = check()) return status;
    const bool is_on_device = Handles::find(handle)->pointer_mode == CUSPARSE_POINTER_MODE_DEVICE;
    const Factor of_product("alpha", alpha, compute, is_on_device),
        of_c("beta", beta, compute, is_on_device);
    return run(handle, call,
               [of_product, of_c, left = sparse(), right = dense(),
                result = *DenseOperands::find(c)](LibraryWork& work) {
                 const std::vector<long> rows = left.rows.index_of_each_entry(work),
                                         columns = left.columns.index_of_each_entry(work);
                 const Numbers values = work.read(left.values), factors = work.read(right);
                 const long width = result.columns;
                 Numbers sums(result.rows * width);
                 for (std::size_t i = 0; i < values.size(); ++i) {
                   for (long j = 0; j < width; ++j)
                     sums[rows[i] * width + j] += values[i] * factors[columns[i] * width + j];
                 }
                 work.accumulate(result, std::move(sums), work.read(of_product), work.read(of_c));
               });
  }
};

}  // namespace
}  // namespace cudasim::sparse

namespace sparse = cudasim::sparse;

const char* cusparseGetErrorName(cusparseStatus_t status) {
#define CUDASIM_NAME(name, value, text) \
  if (status == (name)) return #name;
  CUDASIM_CUSPARSE_STATUSES(CUDASIM_NAME)
#undef CUDASIM_NAME
  return "unrecognized error code";
}

const char* cusparseGetErrorString(cusparseStatus_t status) {
#define CUDASIM_TEXT(name, value, text) \
  if (status == (name)) return text;
  CUDASIM_CUSPARSE_STATUSES(CUDASIM_TEXT)
#undef CUDASIM_TEXT
  return "unrecognized error code";
}

cusparseStatus_t cusparseCreate(cusparseHandle_t* handle) {
  return sparse::valid_if(sparse::Handles::create(handle));
}
cusparseStatus_t cusparseDestroy(cusparseHandle_t handle) {
  return sparse::valid_if(sparse::Handles::destroy(handle));
}
cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t stream) {
  return sparse::valid_if(sparse::Handles::set(handle, &sparse::Settings::stream, stream));
}
cusparseStatus_t cusparseSetPointerMode(cusparseHandle_t handle, cusparsePointerMode_t mode) {
  return sparse::valid_if(sparse::Handles::set(handle, &sparse::Settings::pointer_mode, mode));
}

cusparseStatus_t cusparseCreateCoo(cusparseSpMatDescr_t* matrix, int64_t rows, int64_t columns,
                                   int64_t entries, void* row_indices, void* column_indices,
                                   void* values, cusparseIndexType_t index_type,
                                   cusparseIndexBase_t base, cudaDataType type) {
  return sparse::create_matrix(
      matrix, sparse::indices("row indices", row_indices, index_type, rows, entries, base),
      sparse::indices("column indices", column_indices, index_type, columns, entries, base), values,
      type);
}
cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t* matrix, int64_t rows, int64_t columns,
                                   int64_t entries, void* row_starts, void* column_indices,
                                   void* values, cusparseIndexType_t start_type,
                                   cusparseIndexType_t index_type, cusparseIndexBase_t base,
                                   cudaDataType type) {
  return sparse::create_matrix(
      matrix, sparse::starts("row offsets", row_starts, start_type, rows, entries, base),
      sparse::indices("column indices", column_indices, index_type, columns, entries, base), values,
      type);
}
cusparseStatus_t cusparseCreateCsc(cusparseSpMatDescr_t* matrix, int64_t rows, int64_t columns,
                                   int64_t entries, void* column_starts, void* row_indices,
                                   void* values, cusparseIndexType_t start_type,
                                   cusparseIndexType_t index_type, cusparseIndexBase_t base,
                                   cudaDataType type) {
  return sparse::create_matrix(
      matrix, sparse::indices("row indices", row_indices, index_type, rows, entries, base),
      sparse::starts("column offsets", column_starts, start_type, columns, entries, base), values,
      type);
}
cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t matrix) {
  return sparse::valid_if(sparse::Matrices::destroy(matrix));
}

cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t* vector, int64_t size, void* values,
                                     cudaDataType type) {
  return sparse::valid_if(
      size >= 0 && sparse::DenseOperands::create(vector, {"a dense vector", values, type, size}));
}
cusparseStatus_t cusparseDnVecSetValues(cusparseDnVecDescr_t vector, void* values) {
  return sparse::valid_if(sparse::DenseOperands::set(vector, &cudasim::Strided::data,
                                                     static_cast<const void*>(values)));
}
cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t vector) {
  return sparse::valid_if(sparse::DenseOperands::destroy(vector));
}

cusparseStatus_t cusparseCreateDnMat(cusparseDnMatDescr_t* matrix, int64_t rows, int64_t columns,
                                     int64_t stride, void* values, cudaDataType type,
                                     cusparseOrder_t order) {
  const bool by_rows = order == CUSPARSE_ORDER_ROW;
  return sparse::valid_if(
      rows >= 0 && columns >= 0 && stride >= (by_rows ? columns : rows) &&
      sparse::DenseOperands::create(matrix, {"a dense matrix", values, type, rows, columns,
                                             by_rows ? stride : 1, by_rows ? 1 : stride}));
}
cusparseStatus_t cusparseDnMatSetValues(cusparseDnMatDescr_t matrix, void* values) {
  return sparse::valid_if(sparse::DenseOperands::set(matrix, &cudasim::Strided::data,
                                                     static_cast<const void*>(values)));
}
cusparseStatus_t cusparseDestroyDnMat(cusparseConstDnMatDescr_t matrix) {
  return sparse::valid_if(sparse::DenseOperands::destroy(matrix));
}

#define CUDASIM_SPMV                                                                      \
  sparse::Product {                                                                       \
    __func__, handle, op, CUSPARSE_OPERATION_NON_TRANSPOSE, alpha, a, x, beta, y, compute \
  }
cusparseStatus_t cusparseSpMV_bufferSize(CUDASIM_SPMV_PARAMETERS, size_t* bytes) {
  return CUDASIM_SPMV.check(bytes);
}
cusparseStatus_t cusparseSpMV_preprocess(CUDASIM_SPMV_PARAMETERS, void*) {
  return CUDASIM_SPMV.check();
}
cusparseStatus_t cusparseSpMV(CUDASIM_SPMV_PARAMETERS, void*) { return CUDASIM_SPMV.submit(); }
#undef CUDASIM_SPMV

#define CUDASIM_SPMM \
  sparse::Product { __func__, handle, op_a, op_b, alpha, a, b, beta, c, compute }
cusparseStatus_t cusparseSpMM_bufferSize(CUDASIM_SPMM_PARAMETERS, size_t* bytes) {
  return CUDASIM_SPMM.check(bytes);
}
cusparseStatus_t cusparseSpMM_preprocess(CUDASIM_SPMM_PARAMETERS, void*) {
  return CUDASIM_SPMM.check();
}
cusparseStatus_t cusparseSpMM(CUDASIM_SPMM_PARAMETERS, void*) { return CUDASIM_SPMM.submit(); }
#undef CUDASIM_SPMM

cusparseStatus_t cusparseXcoo2csr(cusparseHandle_t handle, const int* row_indices, int entries,
                                  int rows, int* row_starts, cusparseIndexBase_t base) {
  if (entries < 0 || rows < 0) return CUSPARSE_STATUS_INVALID_VALUE;
  return sparse::run(handle, __func__, [=](cudasim::LibraryWork& work) {
    const auto indices =
        sparse::indices("row indices", row_indices, CUSPARSE_INDEX_32I, rows, entries, base)
            .index_of_each_entry(work);
    cudasim::Numbers starts(rows + 1L);
    for (long row = 0; row <= rows; ++row)
      starts[row] =
          double(std::lower_bound(indices.begin(), indices.end(), row) - indices.begin() + base);
    work.write({"row offsets", row_starts, CUDA_R_32I, rows + 1L}, starts);
  });
}

cusparseStatus_t cusparseXcsr2coo(cusparseHandle_t handle, const int* row_starts, int entries,
                                  int rows, int* row_indices, cusparseIndexBase_t base) {
  if (entries < 0 || rows < 0) return CUSPARSE_STATUS_INVALID_VALUE;
  return sparse::run(handle, __func__, [=](cudasim::LibraryWork& work) {
    cudasim::Numbers indices;
    for (const long row :
         sparse::starts("row offsets", row_starts, CUSPARSE_INDEX_32I, rows, entries, base)
             .index_of_each_entry(work))
      indices.push_back(double(row + base));
    work.write({"row indices", row_indices, CUDA_R_32I, entries}, indices);
  });
}
