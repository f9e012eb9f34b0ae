test_that("samplers take and return mldr objects, and say which rows they used", {
  need_python()
  birds <- load_mld("birds")
  more <- resample_mld(birds, "MLROS", amount = 0.1, seed = 1)
  expect_identical(more$attributes, birds$attributes)
  expect_identical(more$dataset$location, birds$dataset$location[attr(more, "rows")])
  expect_lt(more$measures$meanIR, birds$measures$meanIR)
  expect_true(any(attr(resample_mld(birds, "REMEDIAL", then = learner("MLSMOTE", n_neighbors = 3)), "synthetic")))
  expect_error(resample_mld(birds, "MLkNN"), "no sampler")
})

test_that("REMEDIAL is mldr's", {
  mldr <- need_mldr()
  birds <- load_mld("birds")
  expect_equal(resample_mld(birds, "REMEDIAL")$dataset, mldr$remedial(birds)$dataset, ignore_attr = TRUE)
})
