// The JSON that html*.c and reducer/plan/forecast.c put into the page. It is private to the page, and may change with it.

type Measure = "file" | "ship" | "vm";
/** For each measure, the bytes of each cell. */
type Sizes = Record<Measure, number[]>;

interface Dimension {
  name: string;
  labels: string[];
  /** How many labels were too small to name. The last of `labels` then stands for them. */
  unnamed: number;
  /** For each cell, an index into `labels`. */
  cells: number[];
}

interface Cube {
  by: string[];
  filters: string[];
  measure: Measure;
  dimensions: Dimension[];
  sizes: Sizes;
  old?: Sizes;
  droppable?: Sizes;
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
  /** As a word for the shell. */
  file: string;
  hasTarget: boolean;
  shipBytes: number;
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

interface Page {
  files: string[];
  warnings: string[];
  tables: ReportTable[];
  cube?: Cube;
  forecast?: Forecast;
}
