evaluate_mld <- function(x, scores, threshold = 0.5, ..., by_label = FALSE) {
  if (!is.matrix(scores) && !is.data.frame(scores)) {
    stop("scores must be a matrix or a data.frame of instances by labels.", call. = FALSE)
  }
  if (!is.null(names(threshold))) threshold <- unname(threshold[rownames(as_mldr(x)$labels)])
  as_metrics(call_python("evaluate", list(mld = check_mld(x), scores = scores, threshold = threshold, by_label = by_label, ...)))
}

as_metrics <- function(values) if (is.data.frame(values)) values else structure(values, class = c("pymldr_metrics", "numeric"))

`$.pymldr_metrics` <- function(x, name) if (name %in% names(x)) x[[name]]

print.pymldr_metrics <- function(x, ...) {
  print(unclass(x), ...)
  invisible(x)
}

folds_mld <- function(x, k = 5, group = NULL, seed = draw_seed()) {
  call_python("folds", list(mld = check_mld(x), k = k, group = group, seed = seed))
}

split_mld <- function(x, sizes = c(train = 0.8, test = 0.2), method = c("iterative", "second_order", "labelset", "random"),
                      group = NULL, seed = draw_seed(), groups = NULL) {
  arguments <- list(mld = check_mld(x), sizes = sizes, method = match.arg(method), group = group, groups = groups,
                    random_state = check_seed(seed))
  stats::setNames(call_python("split", arguments), names(sizes))
}

resample_mld <- function(x, .sampler, ..., seed = draw_seed()) {
  result <- call_python("resample", list(mld = check_mld(x), learner = as_learner(.sampler, ...), seed = seed))
  structure(result$mld, rows = result$rows, synthetic = result$synthetic)
}

# From R's generator, so that set.seed governs Python's too.
draw_seed <- function() sample.int(.Machine$integer.max, 1)
