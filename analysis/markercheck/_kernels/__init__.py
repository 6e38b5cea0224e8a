"""Every compiled loop of the package. Numba compiles them on first use, which takes about ten seconds.

A shuffle test fits one small model 10,000 times, and with the LASSO some 200 models for each of
those. Libraries spend longer setting such a fit up than doing it, so the whole loop is compiled.
Nothing here knows a cohort, a name or a unit: `survival/problem.py` translates in both directions.

The data
--------
- A design `x` is a contiguous float array of shape (columns, patients), standardised.
- Patients are sorted by stratum and then by falling time. A risk set is therefore a prefix of its
  stratum, and a sum over it is a running total. `RiskSets` holds the positions.
- A yes/no outcome comes the same way, with all times equal. Only `likelihood` treats it differently.
- A patient is held out by a weight of 0.0, and never removed, so all folds share one design.
- Kernels allocate nothing. Their arrays travel in named tuples (`State`, `Solver`, `Path`), which the
  `new_*` functions make and `@bundle` marks. A thread needs its own, and may share whatever is only read.
- Kernels check no bounds and raise no errors: a wrong shape or type corrupts memory in silence.
  A fit's trouble comes back as a code, such as `DIVERGED`, for Python to put into words.

Lanes
-----
Each element of a `LANES` array holds twelve numbers, one for each of twelve models, and arithmetic on it
runs in vector registers. It is written as for a float, so the same source serves one model or twelve.
The LASSO fits all patients in lane 0 and a fold in each of the others. With more than eleven folds,
`survival/lasso.py` lets them take turns.

Who calls whom
--------------
Each module uses only those below it. Start reading at `likelihood.log_likelihood` and `newton.maximise`.

    shuffles    run_shuffles   deals the columns anew, then builds and scores a model
    models      build          imputes, selects and fits; `validate` repeats that without each fold
    path        search         lowers the penalty until cross-validation worsens; `refine` then solves
    descent     descend        solves the LASSO at one penalty, in all lanes
    newton      maximise       fits one model without a penalty
    pairs       c_index        counts or weighs concordant pairs
    ranks       score_ranks    gives normal scores among a fold's training patients
    likelihood                 Cox's or the logistic likelihood, and its derivatives
    algebra                    small matrix products and Cholesky's factorisation
    lanes                      twelve numbers as one, written as LLVM instructions
    bundles                    passes a named tuple by its address
    compiler                   the decorators, which compile each kernel once, and the cache

The decorators
--------------
    @entry      Python may call it. It releases the interpreter lock, and is cached on disk.
    @kernel     Only compiled code may call it; a call from Python crashes. It may take or give lanes.
    @inlined    A kernel that is pasted into its callers. Any other is called, so keep it out of inner loops.
    @summing    A kernel that may reorder its sums, and so be vectorised.

Changing one
------------
1. Edit it. The cache is named after these sources and the processor, so no compiled code is ever stale.
2. Run `pytest tests/kernels tests/survival tests/shuffle`. The first sets `lanes` beside NumPy and
   tries the cache; the others reach the kernels through public functions, and set them beside R
   and slow, obvious algorithms.
3. To look inside, `print` numbers. To try a `@kernel` alone, call it from a small `numba.njit` function,
   as `tests/kernels` does. NUMBA_DISABLE_JIT cannot work, since `lanes` has no Python version.
4. Compare `benchmarks/` before and after. In a hot loop, an unsigned index saves Numba a check for negatives.

`lanes`, `bundles` and `compiler` rest on parts of Numba that may change in any release. So pyproject.toml
and environment.yml hold it to the locked version; raise that only once the tests above pass.
"""
