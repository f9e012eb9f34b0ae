learner <- function(.name, ...) {
  if (!is.character(.name) || length(.name) != 1) stop("A learner's name is one string, such as \"MLkNN\".", call. = FALSE)
  parameters <- list(...)
  if (length(parameters) && (is.null(names(parameters)) || !all(nzchar(names(parameters))))) {
    stop("Name every parameter of the learner, as in k = 3.", call. = FALSE)
  }
  structure(list(name = .name, parameters = lapply(parameters, as_parameter)), class = "pymldr_learner")
}

as_parameter <- function(value) {
  if (is.function(value) && !inherits(value, "python.builtin.object")) return(learner_from(value))
  if (is.numeric(value) && !is.null(names(value))) return(as.list(value))
  is_open <- is.double(value) && is.null(attributes(value)) && length(value) == 1 && value %in% 0:1
  if (is_open) structure(value, class = "pymldr.learner_parameter") else value
}

as_learner <- function(.learner, ...) {
  if (is.character(.learner)) return(learner(.learner, ...))
  chosen <- if (inherits(.learner, "pymldr_learner")) .learner else as_parameter(.learner)
  if (!inherits(chosen, c("pymldr_learner", "python.builtin.object"))) {
    stop("A learner is a name, a learner(), a function or a Python object, not ", class(.learner)[1], ".", call. = FALSE)
  }
  if (!...length()) return(chosen)
  if (inherits(chosen, "python.builtin.object") || !is.null(chosen$functions) || !is.null(chosen$grid)) {
    stop("This learner takes no more parameters; set them where it is made.", call. = FALSE)
  }
  given <- learner(chosen$name, ...)$parameters
  chosen$parameters[names(given)] <- given
  chosen
}

learner_from <- function(fit, predict = NULL, multi_label = FALSE, name = "R learner") {
  if (!is.function(fit) || !(is.null(predict) || is.function(predict))) {
    stop("fit is a function(x, y), and predict a function(model, x).", call. = FALSE)
  }
  functions <- as.integer(serialize(list(fit = fit, predict = predict, multi_label = multi_label), NULL))
  structure(list(name = name, parameters = list(), functions = functions, multi_label = multi_label), class = "pymldr_learner")
}

tuned <- function(.learner, ..., cv = 3, scoring = "macro_fmeasure") {
  grid <- lapply(model_options(...), function(values) {
    lapply(if (inherits(values, "AsIs")) lapply(unclass(values), I) else unname(values), as_parameter)
  })
  if (!length(grid)) stop("Give the values to try, as in n_neighbors = c(5, 10).", call. = FALSE)
  inner <- as_learner(.learner)
  search <- list(name = learner_name(inner), parameters = list(), learner = inner, grid = grid, cv = cv, scoring = scoring)
  structure(search, class = "pymldr_learner")
}

learner_name <- function(chosen) if (inherits(chosen, "pymldr_learner")) chosen$name else sub(".*[.]", "", class(chosen)[1])

print.pymldr_learner <- function(x, ...) {
  listed <- c(names(x$parameters), if (!is.null(x$grid)) paste("tuned", names(x$grid)))
  cat("The learner ", x$name, if (length(listed)) paste0(", with ", paste(listed, collapse = ", ")), "\n", sep = "")
  invisible(x)
}

# Python calls this to fit a learner_from(), or with a fitted model to predict. Errors go back as text.
run_own_learner <- function(functions, fitted, arguments) {
  own <- unserialize(functions)
  given <- from_bytes(arguments)
  x <- as.data.frame(matrix(given$x, given$rows))
  names(x) <- paste0("x", seq_along(x))
  model <- raw()
  reply <- list(error = NULL, scores = NULL)
  tryCatch(
    if (length(fitted)) {
      reply$scores <- own_scores(own, unserialize(fitted), x, given$width)
    } else {
      y <- if (own$multi_label) as.matrix(given$y) else factor(given$y)
      set.seed(given$seed)
      model <- serialize(own$fit(x, y), NULL)
    },
    error = function(problem) reply$error <<- conditionMessage(problem)
  )
  list(model, to_bytes(reply))
}

own_scores <- function(own, model, x, width) {
  found <- if (!is.null(own$predict)) own$predict(model, x) else if (is.function(model)) model(x) else stats::predict(model, x)
  if (is.list(found) && !is.data.frame(found) && !is.null(found$predictions)) found <- found$predictions
  if (!is.null(attr(found, "probabilities"))) found <- attr(found, "probabilities")
  wanted <- if (own$multi_label) paste0("y", seq_len(width)) else as.character(seq_len(width) - 1)
  if (is.factor(found) || is.character(found)) return(outer(as.character(found), wanted, "==") * 1)
  found <- as.matrix(found) * 1
  if (!own$multi_label && width == 2 && ncol(found) == 1) return(unname(cbind(1 - found, found)))
  unname(if (setequal(colnames(found), wanted)) found[, wanted, drop = FALSE] else found)
}
