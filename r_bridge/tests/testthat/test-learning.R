test_that("splits are seeded from R and keep groups whole", {
  need_python()
  birds <- load_mld("birds")
  set.seed(1)
  parts <- split_mld(birds, c(a = 0.6, b = 0.2, c = 0.2))
  expect_identical(vapply(parts, function(part) nrow(part$dataset), 1L), c(a = 387L, b = 129L, c = 129L))
  set.seed(1)
  expect_identical(split_mld(birds, c(a = 0.6, b = 0.2, c = 0.2)), parts)
  for (groups in list("location", factor(birds$dataset$location))) {
    parts <- split_mld(birds, group = groups, seed = 1)
    expect_identical(split_mld(birds, groups = groups, seed = 1), parts)
    expect_length(intersect(parts$train$dataset$location, parts$test$dataset$location), 0)
  }
})

test_that("a model predicts labels, scores and names", {
  need_python()
  parts <- split_mld(load_mld("emotions"), seed = 0)
  model <- fit_mld(parts$train, "MLkNN", n_neighbors = 7)
  expect_identical(capture.output(print(model)), "A fitted MLkNN from pymldr")
  scores <- predict(model, parts$test, "scores")
  expect_identical(dimnames(scores), list(NULL, rownames(parts$test$labels)))
  expect_equal(predict(model, parts$test), (scores >= 0.5) * 1)
  one_row <- parts$test$dataset[2, parts$test$attributesIndexes]
  expect_identical(predict(model, one_row, "names"), list(names(which(scores[2, ] >= 0.5))))

  truth <- as.matrix(parts$test$dataset[parts$test$labels$index])
  result <- evaluate_mld(parts$test, scores[, 6:1])
  expect_equal(result[["hamming_loss"]], mean(truth != (scores >= 0.5)))
  expect_gt(result[["macro_auc"]], 0.75)
  expect_identical(evaluate_mld(parts$test, unname(scores)), result)
  expect_equal(mean(evaluate_mld(parts$test, scores, by_label = TRUE)$auc), result[["macro_auc"]])
  expect_error(evaluate_mld(parts$test, scores[-1, ]), "shape")
})

test_that("learners nest, and scikit-learn's work by name", {
  need_python()
  emotions <- load_mld("emotions")
  forest <- learner("RandomForestClassifier", n_estimators = 3)
  scores <- function(...) predict(fit_mld(emotions, ..., seed = 1), emotions, "scores")
  expect_identical(scores("ClassifierChain", estimator = forest, order = 6:1), scores("ClassifierChain", estimator = forest, order = 6:1))
  expect_identical(scores(forest), scores(forest))
  expect_identical(dim(scores("ThresholdTuner", estimator = "GaussianNB", cv = 2)), c(593L, 6L))
  expect_error(scores("RAKL"), "did you mean 'RAkEL'")
  expect_error(scores("MLkNN", k = 3), "no parameter 'k'")
})

test_that("AutoEnsemble is fitted, described and listed", {
  need_python()
  skip_if_not(reticulate::py_module_available("optuna"))
  parts <- split_mld(load_mld("emotions"), seed = 0)
  model <- fit_mld(parts$train, "AutoEnsemble", n_trials = 4, algorithms = "kernel ridge", n_jobs = 2, seed = 1)
  expect_gt(evaluate_mld(parts$test, predict(model, parts$test, "scores"))[["macro_auc"]], 0.8)
  expect_output(print(model), "tried 4 configurations")
  expect_identical(nrow(leaderboard(model)), 4L)
  expect_error(leaderboard(fit_mld(parts$train, "MLkNN")), "only AutoEnsemble")
})
