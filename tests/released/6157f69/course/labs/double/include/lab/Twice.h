#pragma once

int twice(int Number);
