/* ---- Classes: a linear head per class, its 4-bit weights stored as bit planes ---- */

PUBLIC n2b_status n2b_classify(const n2b_model *model, uint32_t node, int32_t *scores) {
    uint32_t index, plane, at = model->section[CLASS_HEADS];
    n2b_status status = check_node(model, node);
    if (status != N2B_OK) return outcome(model, status);
    for (index = 0; index < model->classes; index++) {
        uint32_t step = word_at(model, at), score = word_at(model, at + 4); /* unsigned: no file can make it overflow */
        for (plane = 0, at += 8; plane < CLASS_PLANES; plane++, step *= 2, at += code_size(model)) {
            const uint8_t *weights = view(model, CODE_WINDOW, at, at + code_size(model));
            score += step * (model->bits - (uint32_t)distance(model, code_of(model, QUERY_WINDOW, node), weights));
        }
        scores[index] = (int32_t)score;
    }
    return outcome(model, index ? N2B_OK : N2B_ABSENT);
}

PUBLIC n2b_status n2b_class_name(const n2b_model *model, uint32_t index, char *out, size_t capacity) {
    return outcome(model,
                   index < model->classes ? copy_record(model, CLASS_NAMES, index, out, capacity) : N2B_BAD_INDEX);
}
