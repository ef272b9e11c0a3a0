/* eslint-disable no-control-regex -- control characters are what this file is about */

/** Colours and cursor moves; titles and links, which end at the line's end at the latest; and the short ones. */
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])/g;
/** Other controls, and the marks that turn the direction of text. */
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** A progress bar redraws its line after a carriage return, so only the last drawing is kept. */
function lastDrawing(line: string): string {
  return line.split("\r").filter(Boolean).pop() ?? "";
}

/** A program's output as plain text. */
export function plainText(output: string): string {
  return output.replace(ESCAPES, "").split("\n").map(lastDrawing).join("\n").replace(UNPRINTABLE, "\ufffd");
}
