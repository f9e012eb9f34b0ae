tickets <- function() {
  topics <- rep(c("invoice", "parcel", "invoice parcel"), 30)
  rows <- data.frame(body = paste("about my", topics, "number", seq_along(topics)),
                     tags = gsub(" ", "; ", sub("invoice", "billing", sub("parcel", "shipping", topics))))
  path <- tempfile(fileext = ".csv")
  write.csv(rows, path, row.names = FALSE)
  path
}

test_that("a model is trained, kept, and used on texts, frames and files", {
  path <- tickets()
  model <- load_model(save_model(train_mld(read_mld(path, tags = "tags"), seed = 1), tempfile(fileext = ".pymldr")))
  expect_equal(predict(model, "my parcel", "names"), list("shipping"))
  expect_equal(predict(model, "my parcel", "names", parents = c(shipping = "billing")), list(c("billing", "shipping")))
  expect_equal(sum(predict(model, "invoice parcel", exclusive = c("billing", "shipping"))), 1)

  rows <- data.frame(day = as.Date("2024-01-31"), body = c("an invoice", ""))
  found <- predict(model, rows, "frame", top_k = 1)
  expect_equal(found[1:2], rows)
  expect_equal(found$tags, list("billing", character()))
  expect_equal(found$review, c("", "nothing to go on"))
  expect_equal(predict(model, file = path, type = "frame")$predicted_tags[1:2], list("billing", "shipping"))

  output <- tempfile(fileext = ".csv")
  expect_equal(predict_file(model, path, output, shape = "long")[["tags"]], 120)
  expect_equal(nrow(read.csv(output)), 120)
  expect_equal(evaluate_model(model, path, tags = "tags")[["micro_fmeasure"]], 1)

  reasons <- explain_model(model, c("", "my parcel"), top = Inf)
  expect_equal(as.list(reasons[1, 1:3]), list(row = 2L, label = "shipping", feature = "body: parcel"), ignore_attr = TRUE)
  expect_equal(sum(reasons$contribution), predict(model, "my parcel", "scores")[[1, "shipping"]], tolerance = 1e-5)
  expect_equal(explain_model(model, top = 1)$value, c("invoice", "parcel"))

  expect_equal(summary(model)$labels[["billing"]], 60)
  expect_output(print(summary(model)), "Cross-validated on 90 rows")
  expect_error(predict(model, rows, recall = 0.9999), "Pass recall=0.9")
  expect_error(predict(model, rows, topk = 1), "did you mean 'top_k'")
  expect_warning(predict(model, path), "pass it as file")
})
