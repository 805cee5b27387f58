package dev.skiff.it.sparksuite

/**
 * @param filter a regular expression that a file's name must contain
 * @param thorough runs each file under all of its settings variants, and validates every plan
 * @param stock leaves Skiff out, to tell its mismatches from the machine's
 */
private final case class Options(
    filter: Option[String] = None,
    thorough: Boolean = false,
    stock: Boolean = false) {
  def selects(name: String): Boolean = filter.forall(_.r.findFirstIn(name).nonEmpty)
}

private object Options {
  def parse(arguments: Seq[String]): Option[Options] =
    arguments.foldLeft(Option(Options())) {
      case (Some(options), "--thorough") => Some(options.copy(thorough = true))
      case (Some(options), "--stock") => Some(options.copy(stock = true))
      case (Some(options), filter) if options.filter.isEmpty && !filter.startsWith("--") =>
        Some(options.copy(filter = Some(filter)))
      case _ => None
    }
}
