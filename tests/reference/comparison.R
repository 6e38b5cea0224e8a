# Reference values for the difference between two c-indices in the same patients.
# Run from the project's top folder, after diagnostics.R: Rscript tests/reference/comparison.R
library(survival)
library(jsonlite)

patients <- as.data.frame(fromJSON("tests/reference/diagnostics.json")$patients)
patients$clinical <- round(patients$age_days / 12000, 1)
patients$combined <- patients$clinical + patients$marker / 2
contrast <- function(stratified) {
  fits <- lapply(c("clinical", "combined"), function(risk) {
    formula <- reformulate(c(risk, if (stratified) "strata(centre)"), "Surv(time, event)")
    concordance(formula, patients, reverse = TRUE, influence = 1)
  })
  list(gain = coef(fits[[2]]) - coef(fits[[1]]), error = sqrt(sum((fits[[2]]$dfbeta - fits[[1]]$dfbeta)^2)))
}
write_json(
  list(clinical = patients$clinical, combined = patients$combined, plain = contrast(FALSE), stratified = contrast(TRUE)),
  "tests/reference/comparison.json", digits = I(17), auto_unbox = TRUE
)
