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
       AT_NEWCOMER_BIASES = 40,
       AT_SECTIONS = 48,
       HEADER_SIZE = 128
};

enum { /* sections, in file order */
       CODES,
       BIASES,
       BLOCK_CODES,
       BLOCK_REACHES,
       HEADS,
       SIDES,
       NAME_TABLE,
       NAMES,
       NAME_HASHES,
       LINKS,
       CLASS_HEADS,
       CLASS_NAMES,
       NOTES,
       SECTIONS
};

enum { HEAD_FACTORS = 2, HEAD_INTERCEPT = 8, HEAD_THRESHOLDS = 12 }; /* offsets in a head */

enum {
    ALIGNMENT = 16,
    BLOCK = 32,         /* nodes that a kernel takes at once, and that a search may skip together */
    RECORD_GROUP = 16,  /* records per stored offset */
    REACH_WEIGHT = 127, /* what bias_weight is to a bias, this is to a block's reach */
    MAX_WEIGHT = 127,
    CLASS_PLANES = 4,
    NEWCOMER_STEPS = 8
};

INLINE uint32_t code_size(const n2b_model *model) { return model->bits / 8; }

INLINE uint32_t section_size(const n2b_model *model, unsigned section) {
    return model->section[section + 1] - model->section[section];
}

INLINE uint32_t class_head_size(const n2b_model *model) { return 8 + CLASS_PLANES * code_size(model); }

/* A slot of the name table holds a node's index plus one, in as few bytes as that takes. */
INLINE uint32_t slot_size(const n2b_model *model) { return 2u + (model->nodes >> 16 != 0) + (model->nodes >> 24 != 0); }
