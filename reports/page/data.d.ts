// The JSON that html*.c and reducer/plan/forecast.c put into the page. It is private to the page, and may change with it.

/** Lines of text or a column of numbers. See html_pack.c. */
type Packed = string;

/** For each measure, such as "ship", the bytes of each cell. */
type Sizes = Record<string, Float64Array>;

interface PackedDimension {
  name: string;
  labels: Packed;
  /** How many labels were too small to name. The last of `labels` then stands for them. */
  unnamed: number;
  /** For each cell, an index into `labels`. */
  cells: Packed;
}

interface Dimension extends Omit<PackedDimension, "labels" | "cells"> {
  labels: string[];
  /** The same in lower case. */
  searchable: string[];
  cells: Int32Array;
}

/** See html_graph.c. */
interface PackedGraph {
  columns: Record<
    "flags" | "objects" | "firstEdge" | "edges" | "roots" | "rootKinds" | "heldBy" | "heldIn" | "rowNodes",
    Packed
  >;
  heldBytes: Packed;
  starts: number[];
  rootKinds: string[];
  rowNames: Packed;
  /** Why what nothing reaches may still be used, and why a saving is an estimate. */
  untraced?: string;
  savingDoubt?: string;
}

interface Verdict {
  topic: string;
  confidence: "exact" | "estimated" | "unknown";
  reason?: string;
}

interface PackedCube {
  by: string[];
  filters: string[];
  measure: string;
  verdicts: Verdict[];
  optionalModules: string[];
  graph: PackedGraph;
  dimensions: PackedDimension[];
  sizes: Record<string, Packed>;
  old?: Record<string, Packed>;
  droppable?: Record<string, Packed>;
}

interface Cube extends Omit<PackedCube, "dimensions" | "sizes" | "old" | "droppable"> {
  dimensions: Dimension[];
  sizes: Sizes;
  old?: Sizes;
  droppable?: Sizes;
}

/** What the readers of lists know of frameworks. See frameworks/grammar.c. */
interface Grammar {
  defaultDomain: string;
  wellKnownOps: string[];
  /** Text that is a model, and no list. `pattern` matches one of its lines. */
  models: { name: string; pattern: string }[];
  /** These are regular expressions. */
  modelPath: string;
  configLine: string;
  notProse: string;
  typeName: string;
}

/** The first opset and the last. Zero leaves that end open. */
type Versions = [number, number];

/** Bytes, then the registrations that need them, as runs: a first index and a count, and so on. */
type Share = number[];

/** A build with some modules switched off. */
interface Build {
  without: string[];
  /** What it ships with no op at all. */
  floor: number;
  shares: Share[];
}

/** See reducer/plan/op_rules.h. */
interface Rule {
  name: string;
  when: string[][];
  listedOnly: boolean;
  fromOpset: number;
  ifTypes: string[];
  ifTypesBesides: string[];
  /** An opset of zero stands for those of the list. */
  adds: { op: string; opset: number }[];
  widens: string[];
  types: string[];
  typesOf: string[];
}

interface Registration {
  versions: Versions;
  /** Absent if it stays for every type. */
  types?: string[];
  /** Whatever the list says. */
  stays?: true;
}

interface ForecastOp {
  name: string;
  /** Shares count these through all ops, in order. */
  registrations: Registration[];
  /** Whose types select them in a config: "input 0", "output 0", or "custom". */
  tensor?: string;
  /** A further tensor, from some opset on, whose types a config must give for any type to go. */
  second?: string;
  secondFrom?: number;
}

interface OpNeed {
  op: string;
  lastOpset: number;
}

/** See reducer/plan/outline.h. */
interface Forecast {
  /** Which of several binaries it is for. */
  binary?: string;
  grammar: Grammar;
  /** For the shell. Each reads the list from ops.txt. */
  commands: { purpose: string; line: string }[];
  shipBytes: number;
  /** How far a rebuild may be from the prediction, as a share of it. */
  margin: number;
  ops: ForecastOp[];
  ticked: number[];
  /** A config's spelling of a type, and ours. */
  typeNames: [string, string][];
  rules: Rule[];
  buildRules: Rule[];
  modules: { name: string; neededBy: OpNeed[] }[];
  always: { op: string; reason: string; module?: string }[];
  withoutKernel: string[];
  heedsAllowedTypes: boolean;
  buildsAddedOps: boolean;
  /** The first has every module. */
  builds: Build[];
}

interface ReportRow {
  depth: number;
  texts: string[];
  numbers: number[];
}

interface ReportTable {
  title: string;
  summary: string[];
  notes: string[];
  columns: { heading: string; numeric: boolean }[];
  rows: ReportRow[];
  total?: ReportRow;
}

/** What one kind of device gets of a package, besides the common files; or those files. */
interface Device {
  name: string;
  /** To download if the page has such sizes, or else on disk. Absent for a side of a diff that lacks it. */
  size?: number;
  old?: number;
}

interface Page {
  files: string[];
  devices?: Device[];
  warnings: string[];
  tables: ReportTable[];
  /** Of a diff. */
  causes?: ReportTable;
  cube?: PackedCube;
  forecast?: Forecast;
}
