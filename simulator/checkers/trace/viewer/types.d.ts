// The data that run_json.cpp and block_json.cpp write, and what run.js makes of it.

type Place = [file: number, line: number];
type Dimensions = [x: number, y: number, z: number];
type Span = [offset: number, size: number];

/** Null for a lane that takes no part. */
type PerLane = (number | null)[];

/** What steps have in common. Offsets are in bytes from a step's base. */
interface Shape {
  kind: string;
  place: Place;
  instruction: string;
  lanes: number;
  /** The lanes that jump, or that are outside the array. */
  marked: number;
  /** Such as "shared-read". Steps on one topic can be compared. */
  topic?: string;
  jumpsTo?: Place;
  goesOnTo?: Place;

  array?: number;
  size?: number;
  agent?: string;
  offsets?: PerLane;
  spans?: Span[];
  /** Sectors or turns, and the fewest that could do. */
  cost?: number;
  least?: number;

  sectors?: [offset: number, usedBytes: number][];
  sector?: PerLane;
  used?: number;
  fetched?: number;

  bank?: PerLane;
  banksEach?: number;
  turn?: PerLane;
}

interface Extras {
  /** How many steps of its warp are left out just before it. */
  skipped?: number;
  values?: string;
  landed?: number;
  mbarrier?: number;
  phase?: number;
}

type PackedStep = [
  number: number,
  warp: number,
  column: number,
  pass: number,
  shape: number,
  base: number,
  extras: Extras,
];

interface Step extends Shape, Extras {
  block: Block;
  number: number;
  warp: number;
  column: number;
  pass: number;
  base: number;
}

interface Block {
  serial: number;
  launch: number;
  index: Dimensions;
  warps: number;
  isComplete: boolean;
  stepsTaken: number;
  firstWriteDropped?: number;
  telling: Record<string, { step: number; waste: number }>;
  shapes: Shape[];
  steps: PackedStep[];
}

interface MemoryArray {
  name: string;
  description: string;
  size: number;
  /** Only in shared memory. */
  address?: number;
  rank?: number;
  type: string;
}

interface LineCost {
  place: Place;
  globalRequests: number;
  sectors: number;
  sharedRequests: number;
  conflicts: number;
  turns: number;
  lanes: number;
  isScattered: boolean;
  isInConflict: boolean;
}

interface Launch {
  serial: number;
  number: number;
  name: string;
  signature: string;
  grid: Dimensions;
  block: Dimensions;
  arrays: MemoryArray[];
  costs: LineCost[];
}

interface Deed {
  number: number;
  what: string;
  place: Place;
  row: string;
  column: number;
  after: number[];
  launch?: number;
}

interface Side {
  place: Place;
  deed?: number;
  block?: number;
  step?: number;
  lane?: number;
}

interface Finding {
  kind: string;
  text: string;
  place: Place;
  isPlanted: boolean;
  sides: Side[];
}

interface Run {
  program: string;
  files: { name: string; text?: string }[];
  costs: LineCost[];
  findings: Finding[];
  findingsLeftOut: number;
  launchCount: number;
  launches: Launch[];
  blocks: Block[];
  deedCount: number;
  deeds: Deed[];
}

/** What the reader has chosen. */
interface View {
  block?: Block;
  step?: Step;
  finding?: Finding;
  versus?: Launch;
  /** The reader chose `versus`, so its timelines are shown too. */
  comparesAll?: boolean;
  place?: Place;
  /** That was clicked in the timeline of streams. */
  deed?: Deed;
}

/** Where a barrier or a wait belongs. */
interface Gap {
  words: string;
  before: Step;
}

type Attributes = Record<string, string | number>;
type Child = Node | string;
