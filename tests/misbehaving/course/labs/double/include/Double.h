#pragma once

int twice(int N);
