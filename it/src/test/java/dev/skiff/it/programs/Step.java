package dev.skiff.it.programs;

import org.apache.commons.lang3.function.FailableConsumer;

/** A line of a program, with what is known of the DataFrame that it may compute. */
record Step(String text, Known known, FailableConsumer<Run, Exception> body) {}
