/**
 * Decides where each query runs, runs the local ones, and falls back to Spark when they give up.
 */
package dev.skiff.internal.route;
