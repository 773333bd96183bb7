/* SeMiner's Algorithm 1, less its copy of each whole window. */

#include <string.h>

void series_to_sequences(const float *series, const float *labels, long count, long current,
                         long jump, long future, long step, float *sequences, float *highest)
{
    for (long i = 0; i < count; i++) {
        memcpy(sequences + i * current, series + i * step, current * sizeof(float));
        const float *ahead = labels + i * step + current + jump;
        float peak = ahead[0];
        for (long j = 1; j < future; j++)
            peak = peak > ahead[j] ? peak : ahead[j];
        highest[i] = peak;
    }
}
