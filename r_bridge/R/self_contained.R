# serialize() leaves out the workspace and the attached packages. Without what a learner takes from them, its model would
# fail in a new session, and a store would not see that the learner has changed.

# Copies of the functions that hold what they use, and `packages`, the versions of those that they call.
self_contained <- function(functions) {
  packages <- character()
  done <- list()
  copy_of <- function(value) {
    if (!is_users_function(value)) return(value)
    for (each in done) if (identical(each$original, value)) return(each$copy)
    copy <- utils::removeSource(value) # a source reference has the time in it
    environment(copy) <- kept <- new.env(parent = environment(value))
    done[[length(done) + 1]] <<- list(original = value, copy = copy)
    force_dots(value)
    packages <<- c(packages, packages_named_in(value))
    used <- names_used_by(value)
    for (mode in names(used)) for (name in used[[mode]]) {
      home <- home_of(name, mode, environment(value))
      if (startsWith(environmentName(home), "package:")) {
        packages <<- c(packages, package <- sub("package:", "", environmentName(home)))
        do.call(delayedAssign, list(name, call("getExportedValue", package, name), baseenv(), kept))
      } else if (environmentName(home) %in% c("", "R_GlobalEnv")) {
        found <- tryCatch(list(get(name, home)), error = function(problem) NULL) # it may be a missing argument
        if (length(found) && !inherits(found[[1]], "python.builtin.object")) assign(name, copy_of(found[[1]]), kept)
      }
    }
    copy
  }
  copies <- lapply(functions, copy_of)
  installed <- Filter(function(package) nzchar(system.file(package = package)), unique(packages))
  c(copies, list(packages = vapply(installed, function(package) format(utils::packageVersion(package)), "")))
}

is_users_function <- function(value) typeof(value) == "closure" && !is.object(value) && !isNamespace(environment(value))

# By the mode in which R looks each up. The workspace's methods of a generic count as used with it.
names_used_by <- function(f) {
  body(f) <- do.call(substitute, list(body(f), list(`~` = quote(c)))) # findGlobals skips formulas
  used <- suppressWarnings(codetools::findGlobals(f, merge = FALSE))
  prefixes <- paste0(c("predict", used$functions), ".")
  methods <- Filter(function(name) any(startsWith(name, prefixes)), ls(globalenv()))
  list(`function` = c(used$functions, methods), any = used$variables)
}

packages_named_in <- function(f) {
  words <- all.names(body(f))
  stats::na.omit(words[which(words %in% c("::", ":::", "library", "require")) + 1])
}

home_of <- function(name, mode, place) {
  while (!identical(place, emptyenv()) && !exists(name, place, mode = mode, inherits = FALSE)) place <- parent.env(place)
  place
}

# Those of the function that made this one, which would else be evaluated only when it runs.
force_dots <- function(f) {
  if ("..." %in% setdiff(all.names(body(f)), names(formals(f))) && exists("...", environment(f))) {
    eval(str2lang("list(...)"), environment(f))
  }
}
