// What runs both in Node and in the browser.

export { Clip, type PostResult } from "./clip.js";
export type { Description, Field, Id, Layout, Shape, SideInfo } from "./description.js";
export { type FlightOptions, FlightRecorder } from "./flight-recorder.js";
export { Recorder, type RecorderOptions, type Status } from "./recorder.js";
export type { RecordKind, RecordOf, Row } from "./records.js";
export { type Sink, type StreamOptions, StreamRecorder } from "./stream-recorder.js";
