/* ---- Classes: a linear head per class, its 4-bit weights stored as bit planes ---- */

PUBLIC n2b_status n2b_classify(const n2b_model *model, uint32_t node, int32_t *scores) {
    uint32_t index, plane, at;
    if (node >= model->nodes) return N2B_BAD_INDEX;
    if (!model->classes) return N2B_ABSENT;
    for (index = 0; index < model->classes; index++) {
        uint32_t head = model->section[CLASS_HEADS] + index * class_head_size(model), levels = 0;
        for (plane = 0, at = head + 8; plane < CLASS_PLANES; plane++, at += code_size(model)) {
            const uint8_t *weights = view(model, CODE_WINDOW, at, at + code_size(model));
            levels += (model->bits - (uint32_t)distance(model, code_of(model, QUERY_WINDOW, node), weights)) << plane;
        }
        levels *= word_at(model, head); /* unsigned, so that no file can cause a signed overflow */
        scores[index] = (int32_t)(levels + word_at(model, head + 4));
    }
    return outcome(model, N2B_OK);
}

PUBLIC n2b_status n2b_class_name(const n2b_model *model, uint32_t index, char *out, size_t capacity) {
    return index < model->classes ? copy_text(model, CLASS_NAMES, index, out, capacity) : N2B_BAD_INDEX;
}
