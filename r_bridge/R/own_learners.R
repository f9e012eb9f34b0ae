learner_from <- function(fit, predict = NULL, multi_label = FALSE, name = "R learner") {
  if (!is.function(fit) || !(is.null(predict) || is.function(predict))) {
    stop("fit is a function(x, y), and predict a function(model, x).", call. = FALSE)
  }
  if (is.null(predict)) {
    predict <- function(model, x) {
      if (is.function(model)) return(model(x))
      if (inherits(model, "glm")) stats::predict(model, x, type = "response") else stats::predict(model, x)
    }
    environment(predict) <- if (is_users_function(fit)) environment(fit) else globalenv()
  }
  own <- c(self_contained(list(fit = fit, predict = predict)), multi_label = multi_label)
  parts <- list(name = name, parameters = list(), functions = as.integer(serialize(own, NULL)), multi_label = multi_label)
  structure(parts, class = "pymldr_learner")
}

is_own_learner <- function(value) inherits(value, "pymldr_learner") && !is.null(value$functions)

# Python calls this to fit a learner_from(), or with a fitted model to predict. Errors go back as text.
run_own_learner <- function(functions, fitted, arguments) {
  given <- from_bytes(arguments)
  x <- as.data.frame(matrix(given$x, given$rows))
  names(x) <- paste0("x", seq_along(x))
  model <- raw()
  reply <- list(error = NULL, scores = NULL)
  tryCatch(
    {
      own <- unserialize(functions)
      for (package in names(own$packages)) loadNamespace(package) # for its methods of predict
      if (length(fitted)) {
        reply$scores <- own_scores(own, unserialize(fitted), x, given$width)
      } else {
        y <- if (own$multi_label) as.matrix(given$y) else factor(given$y)
        set.seed(given$seed)
        model <- serialize(own$fit(x, y), NULL)
      }
    },
    error = function(problem) reply$error <<- conditionMessage(problem)
  )
  list(model, to_bytes(reply))
}

own_scores <- function(own, model, x, width) {
  found <- own$predict(model, x)
  if (is.list(found) && !is.data.frame(found) && !is.null(found$predictions)) found <- found$predictions
  if (!is.null(attr(found, "probabilities"))) found <- attr(found, "probabilities")
  wanted <- if (own$multi_label) paste0("y", seq_len(width)) else as.character(seq_len(width) - 1)
  if (is.factor(found) || is.character(found)) return(outer(as.character(found), wanted, "==") * 1)
  if (nrow(x) == 1 && is.null(dim(found))) found <- t(found) # sapply and [ drop a lone row's dimension
  found <- as.matrix(found) * 1
  if (!own$multi_label && width == 2 && ncol(found) == 1) return(unname(cbind(1 - found, found)))
  unname(if (setequal(colnames(found), wanted)) found[, wanted, drop = FALSE] else found)
}
