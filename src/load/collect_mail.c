/* What a collector does with other ranks. A parcel is a run of whole records, each its partition,
 * its head, a 32-bit size, and a fragment for each value. */
#include "input/edits.h"
#include "load/collector.h"

static int deliver_arrival(pm_collector *collector, pm_error *err)
{
    pm_buffer *arrival = &collector->arrival;
    pm_draft *draft = &collector->reading.draft;
    int rc = 0;
    for (pm_reader in = pm_reader_of(pm_buffer_slice(arrival)); rc == 0 && pm_reader_more(&in);) {
        unsigned partition = (unsigned)pm_read_varint(&in);
        pm_record_head head = pm_read_head(&in);
        pm_slice values =
            pm_read_bytes(&in, pm_load_u32(pm_read_bytes(&in, sizeof(uint32_t)).data));
        pm_draft_restore(draft, &(pm_buffer){arrival->data + (values.data - arrival->data),
                                             .size = values.size});
        rc = pm_draft_failed(draft) ? pm_fail_memory(err)
                                    : pm_collector_deliver(collector, &head, partition, err);
    }
    return rc;
}

/* It takes a bounded amount, so that a rank under a flood still reads its own sources. */
int pm_collector_take_mail(pm_collector *collector, pm_error *err)
{
    pm_mail *mail = &collector->office->mail;
    size_t taken = 0;
    int rc = 0;
    while (rc == 0 && taken < mail->window * mail->cluster->size &&
           (rc = pm_mail_receive(&collector->arrival, mail, PM_ANY_RANK, err)) > 0) {
        taken += collector->arrival.size + 1;
        rc = deliver_arrival(collector, err);
    }
    return rc < 0 ? rc : taken > 0;
}

/* Two ranks that both wait to send would wait for ever, so whoever waits takes mail. */
static int wait_a_while(pm_collector *collector, double *since, pm_error *err)
{
    int rc = pm_collector_take_mail(collector, err);
    if (rc > 0)
        *since = pm_now();
    return rc == 0 ? collector->await_mail(collector->context, *since, err) : PM_MIN(rc, 0);
}

static int send_parcel(pm_collector *collector, unsigned rank, pm_error *err)
{
    int rc;
    for (double since = pm_now();
         (rc = pm_mail_send(&collector->office->mail, rank, &collector->parcels[rank], err)) == 0 &&
         (rc = wait_a_while(collector, &since, err)) == 0;)
        continue;
    return PM_MIN(rc, 0);
}

int pm_collector_post(pm_collector *collector, const pm_record_head *head, unsigned partition,
                      pm_error *err)
{
    const pm_draft *draft = &collector->reading.draft;
    unsigned rank =
        pm_rank_of_partition(&pm_collector_round(collector)->transaction.base->manifest, partition);
    size_t full = collector->office->parcel_size;
    pm_buffer *parcel = &collector->parcels[rank];
    if (parcel->size == 0)
        pm_buffer_reserve(parcel, full + full / 4);
    pm_write_varint(parcel, partition);
    pm_write_head(parcel, head);
    PM_PUSH(uint32_t, parcel, 0);
    size_t start = parcel->size;
    for (size_t i = 0; i < PM_COUNT(pm_draft_value, &draft->values); i++) {
        const pm_draft_value *value = PM_ITEMS(pm_draft_value, &draft->values) + i;
        pm_write_fragment(parcel, &(pm_fragment){pm_draft_name(draft, value), value->text,
                                                 value->kind, .is_note = value->is_note});
    }
    if (parcel->failed)
        return pm_fail_memory(err);
    uint32_t size = (uint32_t)(parcel->size - start);
    memcpy(parcel->data + start - sizeof size, &size, sizeof size);
    return parcel->size < full ? 0 : send_parcel(collector, rank, err);
}

int pm_collector_finish_mail(pm_collector *collector, pm_error *err)
{
    pm_post_office *office = collector->office;
    int rc = 0;
    for (unsigned rank = 0; rc == 0 && rank < office->mail.cluster->size; rank++)
        rc = collector->parcels[rank].size ? send_parcel(collector, rank, err) : 0;
    if (rc == 0 && ++office->collectors_done == collector->collectors)
        pm_mail_seal(&office->mail);
    for (double since = pm_now(); rc == 0 && office->mail.senders > 0;)
        rc = wait_a_while(collector, &since, err);
    return rc;
}
