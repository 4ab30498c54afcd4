/* ---- The file format's constants ---- */

#define MODEL_MAGIC 0x42324E89u /* "\x89N2B" */
#define MAX_NODES 100000000u
#define MAX_CLASSES 4096u

enum { /* offsets in the header */
       AT_MAGIC = 0,
       AT_VERSION = 4,
       AT_SIZE = 8,
       AT_CHECKSUM = 12,
       AT_NODES = 16,
       AT_BITS = 20,
       AT_CLASSES = 24,
       AT_PARTS = 28,
       AT_NAME_SEED = 32,
       AT_NAME_SLOTS = 36,
       AT_MOST_LINKS = 40,
       AT_NUMBER_BITS = 42,
       AT_TRAITS = 43,
       AT_SECTIONS = 56,
       HEADER_SIZE = 144
};

enum { /* sections, in file order */
       CODES,
       BIASES,
       BLOCK_CODES,
       BLOCK_REACHES,
       SOURCE_BIASES,
       HEADS,
       LINK_HEADS,
       NEWCOMERS,
       SIDES,
       REMOVED,
       NAME_TABLE,
       NAMES,
       NAME_HASHES,
       TRAITS,
       DEGREES,
       LINK_WIDTHS,
       LINK_INDEX,
       LINKS,
       CLASS_HEADS,
       CLASS_NAMES,
       NOTES,
       SECTIONS
};

enum { HEAD_SHIFT = 2, HEAD_WEIGHT = 3, HEAD_BIAS_WEIGHT = 4, HEAD_INTERCEPT = 8, HEAD_THRESHOLDS = 12 };

enum { /* offsets in a link head */
       LINK_HEAD_SHORTLIST = 0,
       LINK_HEAD_NOMINEES = 2,
       LINK_HEAD_NOMINEE_LINKS = 4,
       LINK_HEAD_ADDING = 6,
       LINK_HEAD_SUBTRACTING = 7,
       LINK_HEAD_THRESHOLDS = 8,
       LINK_HEAD_ROWS = 40
};

enum {
    ALIGNMENT = 16,
    BLOCK = 32,         /* nodes that a kernel takes at once, and that a search may skip together */
    RECORD_GROUP = 16,  /* records, or lists of links, per stored offset */
    REACH_WEIGHT = 127, /* what bias_weight is to a bias, this is to a block's reach */
    MAX_WEIGHT = 127,
    CLASS_PLANES = 4,
    NEWCOMER_STEPS = 8,
    MAX_TRAITS = 8,
    MAX_UNITS = 32, /* rows of a link head after the first */
    CHUNK = 16,     /* links whose tags are stored together */
    MAX_MOST_LINKS = 4096
};

INLINE uint32_t code_size(const n2b_model *model) { return model->bits / 8; }

INLINE uint32_t section_size(const n2b_model *model, unsigned section) {
    return model->section[section + 1] - model->section[section];
}

INLINE uint32_t class_head_size(const n2b_model *model) { return 8 + CLASS_PLANES * code_size(model); }

INLINE uint32_t is_directed(const n2b_model *model) { return (model->parts & N2B_IS_DIRECTED) != 0; }

/* A degree in a byte: exact below 16, then its four leading bits and how many were dropped. */
enum { TOP_LEVEL = 127, TOP_LEVEL_BITS = 27 };

INLINE uint32_t level_of_degree(uint32_t degree) {
    uint32_t dropped = highest_bit(degree | 8) - 3;
    return smaller(8 * dropped + (degree >> dropped), TOP_LEVEL);
}

INLINE uint32_t dropped_bits(uint32_t level) {
    return level == TOP_LEVEL ? (uint32_t)TOP_LEVEL_BITS : larger(level / 8, 1) - 1;
}

INLINE uint32_t least_degree(uint32_t level) {
    return (level - 8 * (larger(level / 8, 1) - 1)) << (larger(level / 8, 1) - 1);
}
