# Writes markers.json: one marker at a time, in stratified Cox models, with correlations and follow-up.
# Run from this folder, with rms and jsonlite: Rscript markers.R
suppressPackageStartupMessages({library(survival); library(rms); library(jsonlite)})
patients <- read.csv("cox-tied.csv")
patients$centre <- seq_len(nrow(patients)) %% 2
patients$band <- cut(patients$m3, c(-Inf, -0.5, 0.5, Inf), c("a", "b", "c"))
mid_rank <- function(x, among) sapply(x, function(value) (sum(among < value) + sum(among <= value) + 1) / 2)
score <- function(x, among = x) qnorm(mid_rank(x, among) / (length(among) + 1))
fit <- function(terms) coxph(reformulate(c(terms, "strata(centre)"), "Surv(time, event)"), patients)
ratio <- function(model, contrast) {
  own <- seq_along(contrast)
  se <- sqrt(drop(contrast %*% vcov(model)[own, own] %*% contrast))
  exp(sum(contrast * coef(model)[own]) + c(0, -1, 1) * qnorm(0.975) * se)
}
at <- function(shares, ...) score(quantile(patients$m2, shares, names = FALSE, ...), patients$m2)
both <- function(term, contrast) c(ratio(fit(term), contrast), ratio(fit(c(term, "age")), contrast))
p <- sapply(c(m2 = "score(m2)", band = "band"), function(term) anova(fit("age"), fit(c(term, "age")))[2, 4])
knots <- at(c(0.05, 0.35, 0.65, 0.95), type = 1)
bent <- rcspline.eval(at(c(0.5, 0.9)), knots, inclx = TRUE)
write_json(list(
  m2 = both("score(m2)", diff(at(c(0.25, 0.75)))),
  band = rbind(both("band", c(1, 0)), both("band", c(0, 1))),
  holm = as.list(p.adjust(p, "holm")),
  shape = ratio(fit(c("rcs(score(m2), knots)", "age")), drop(diff(bent))),
  correlations = c(cor(patients$age, patients$m2, method = "spearman"),
                   sqrt(summary(lm(rank(age) ~ band, patients))$r.squared)),
  follow_up = unname(quantile(survfit(Surv(time, 1 - event) ~ 1, patients), 0.5)$quantile)
), "markers.json", digits = 12, auto_unbox = TRUE)
